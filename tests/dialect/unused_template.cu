template <class T> struct Cell {
  T value;
  void reset() { this->clear(); }
};
Cell<int> cell;
