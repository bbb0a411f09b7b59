// The only caller.
struct Solver { float total; void advance(); static Solver* create(); };
int main() { Solver::create()->advance(); }
