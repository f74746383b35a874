#include "oven.h"
#include "tools/clamp.h"

namespace bakery {

const char* Oven::kMaker = "Ember";

Oven::Oven() : level_(0) {}

// Warms the chamber.
void Oven::Heat(int degrees) {
  if (degrees > 0) {
    level_ = Clamp(degrees);
  }
}

int Reheat(int level) { return level + 1; }

}  // namespace bakery
