// A current compiler warns of this.
void Convolve() { int unused; }
