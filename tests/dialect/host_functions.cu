// nvcc gives the host these without an include. Clang has most of them for the device alone.
bool is_odd(float x) { return isnan(x) || isinf(x) || !isfinite(x) || signbit(x); }
float parts(float x) {
  float sine, cosine;
  sincos(x, &sine, &cosine);
  return modf(x, &sine);
}
int largest(int a, int b, int c) { return __vimax3_s32(a, b, c) + __viaddmin_s32_relu(a, b, c); }
long now() { return clock() + time(nullptr); }
