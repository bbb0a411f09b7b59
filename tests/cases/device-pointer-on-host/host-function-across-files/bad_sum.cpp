// It reads its argument.
float checksum(const float* p, int n) { float sum = 0; while (n--) sum += *p++; return sum; }
