# Gates a pull request on Lockstep. Copy it to .github/workflows/, and point `runs-on` at a runner
# with your device. The base and the change run on one machine, one after the other, since times from
# different machines do not compare.
name: Kernels
on: pull_request
permissions:
  contents: read

jobs:
  lockstep:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: base
      - uses: actions/checkout@v6
        with:
          path: new

      - name: Run both sides
        run: |
          for side in base new; do
            # Status 1 or 3 means that cases failed or were not checked. The comparison judges those.
            "$side/scripts/run" --profile bench -d opencl -o "results/$side" || [[ $? = [13] ]]
          done

      - name: Compare
        run: new/build/lockstep compare results/base results/new --threshold 5 -o results/compare

      - name: Write the reports
        if: ${{ !cancelled() }}
        run: |
          new/build/lockstep report results/new --to junit --output results/junit.xml
          cat results/compare/compare.md >>"$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: lockstep
          path: results
