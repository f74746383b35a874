namespace mill {
#if FLAT
#elif NESTED
namespace inner {
#endif
  void grind()
  {
    if (coarse)
      {
      }
  }
  void sift() {}
#if !FLAT && NESTED
}
#endif

void Hopper::
#if WIDE
fill(long grams)
#else
fill(int grams)
#endif
{
}

void stop() {
#if QUICK
  brake();
}
#else
  coast();
}
#endif
}

#ifdef _WIN32
int WINAPI WinMain(HINSTANCE instance) {
#else
int main(int count, char** words) {
#endif
  return 0;
}

#ifdef WIDE
int wstart(wchar_t* words)
#else
int start(char* words)
#endif
{
}
