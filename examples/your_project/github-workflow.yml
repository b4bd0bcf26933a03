# Checks your repository's kernels and one of its programs on every pull request, with no GPU. Copy
# it to .github/workflows/, and set the repository variables LOCKSTEP_REPOSITORY (owner/name) and
# LOCKSTEP_COMMIT to the Lockstep that you use.
name: Kernels
on: pull_request
permissions:
  contents: read
  security-events: write

jobs:
  lockstep:
    runs-on: ubuntu-24.04
    container: debian:13
    env:
      LOCKSTEP_CACHE_DIR: /opt/lockstep-cache
    steps:
      - run: apt-get update -qq && apt-get install -y -qq git ca-certificates zstd
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.LOCKSTEP_REPOSITORY }}
          ref: ${{ vars.LOCKSTEP_COMMIT }}
          path: .lockstep

      - name: Install Lockstep's packages
        id: packages
        run: |
          .lockstep/scripts/install-packages run
          echo "versions=$(dpkg-query -W 'libllvm*' 'libamdhip64*' 'libfmt*' | cksum | cut -d' ' -f1)" >>"$GITHUB_OUTPUT"

      # Restored and saved apart, so that a run with findings also leaves the cache filled.
      - uses: actions/cache/restore@v4
        id: cache
        with:
          path: /opt/lockstep
          key: lockstep-${{ vars.LOCKSTEP_COMMIT }}-${{ steps.packages.outputs.versions }}
      - name: Build Lockstep
        if: steps.cache.outputs.cache-hit != 'true'
        run: |
          .lockstep/scripts/build --prefix /opt/lockstep
          meson install -C .lockstep/build --quiet
      - uses: actions/cache/save@v4
        if: steps.cache.outputs.cache-hit != 'true'
        with:
          path: /opt/lockstep
          key: ${{ steps.cache.outputs.cache-primary-key }}
      - run: echo /opt/lockstep/bin >>"$GITHUB_PATH"

      - name: Check the kernels
        run: lockstep run --kernel kernels --no-time -o results/kernels
      - name: Check the program
        if: ${{ !cancelled() }}
        run: lockstep check sum_test.cu kernels/sum.cu -o results/program -- 1000

      - name: Write the reports
        if: ${{ !cancelled() }}
        run: |
          for part in kernels program; do
            lockstep report "results/$part" --to junit --output "results/junit-$part.xml"
            lockstep report "results/$part" --to md >>"$GITHUB_STEP_SUMMARY"
          done
          lockstep report results/kernels results/program --to sarif --output results/lockstep.sarif
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: junit
          path: results/junit-*.xml
      - uses: github/codeql-action/upload-sarif@v3
        if: ${{ !cancelled() }}
        with:
          sarif_file: results/lockstep.sarif
