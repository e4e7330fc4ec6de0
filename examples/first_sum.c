#include <farfield/farfield.h>
#include <stdio.h>

int main(void) {
  const double sources[] = {0, 0, 0, 1, 0, 0, 10, 0, 0};
  const double charges[] = {1, 1, 1};
  double potential[3];
  if (farfield_sum("laplace", NULL, 3, sources, charges, 3, NULL, potential, NULL) != FARFIELD_OK) {
    fprintf(stderr, "%s\n", farfield_error_message());
    return 1;
  }
  printf("potentials %f %f %f\n", potential[0], potential[1], potential[2]);
  return 0;
}
