// The only caller.
struct Solver { float total; void advance(); };
int main() { Solver solver; solver.advance(); }
