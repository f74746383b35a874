inline int Clamp(int degrees) {
  return degrees % OVEN_LIMIT;
}

int heat;
