#pragma once
#include <vector>

#define OVEN_LIMIT 300

namespace bakery {

enum class Mode { Off, Bake = 2 };

// Holds the heat.
class Oven {
 public:
  Oven();
  void Heat(int degrees);
  void Heat(double degrees,
            bool fan);
  bool operator==(const Oven& other) const;
  int level() const { return level_; }

 private:
  static const char* kMaker;
  int level_ = 0;
};

class Tray;

}  // namespace bakery
