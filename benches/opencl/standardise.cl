// Gives each column of a table of doubles a mean of 0 and a variance of 1, with a thread for each column.
kernel void standardise(global double *table, int rows, int columns) {
  int column = get_global_id(0);
  if (column >= columns) return;
  double mean = 0;
  for (int row = 0; row < rows; row++) mean += table[row * columns + column];
  mean /= rows;
  double variance = 0;
  for (int row = 0; row < rows; row++) {
    double deviation = table[row * columns + column] - mean;
    variance += deviation * deviation;
  }
  double spread = sqrt(variance / rows);
  for (int row = 0; row < rows; row++) table[row * columns + column] = (table[row * columns + column] - mean) / spread;
}
