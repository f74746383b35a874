// Macro calls that stand among declarations, and the conditions of facts.
#ifndef KILN_SETTINGS_H
#define KILN_SETTINGS_H
BEGIN_KILN
SETTING(int, retries, 3);
static DEFINE_LOCK(oven_lock);
class Oven {
  Q_OBJECT
  PROPERTY(int, width)
 public:
  NO_COPY(Oven)
  KILN_API void Bake() LOCKS(oven_lock);
};
enum Mode { MODES(AS_ENUM) Last };
HANDLER(OnStart) { start(); }
TEST_F(OvenTest, Bakes) {}
#if defined(_WIN32) || defined(__CYGWIN__)
#ifndef NARROW
int wide;
#endif
#elif VERSION > 2
int recent;
#else
#define PAGE 4096
#endif
#ifndef LIMIT
#define LIMIT 8
#endif
END_KILN
#endif
