// One step of heat diffusion. A cell at the edge is its own neighbour.
void diffuse(const float* heat, float* next, long height, long width, float rate) {
  for (long row = 0; row < height; ++row) {
    for (long col = 0; col < width; ++col) {
      const float* cell = heat + row * width + col;
      const double around = (double)cell[row > 0 ? -width : 0] +
                            cell[row + 1 < height ? width : 0] + cell[col > 0 ? -1 : 0] +
                            cell[col + 1 < width ? 1 : 0];
      next[row * width + col] = (float)(*cell + rate * (around - 4.0 * *cell));
    }
  }
}
