// The project's own test, which is the reference under `lockstep check`.
#include <cstdlib>
#include <vector>

int sum_on_gpu(const std::vector<int>& items);

int main(int count, char** words) {
  const int n = count > 1 ? std::atoi(words[1]) : 1000;
  return sum_on_gpu(std::vector<int>(n, 3)) == 3 * n ? 0 : 1;
}
