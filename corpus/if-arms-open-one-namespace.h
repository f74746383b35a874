#ifdef WITH_THREADS
namespace loom {
class Shuttle { int lock; };
#else
namespace loom {
class Shuttle { int unlocked; };
#endif

class Checker {
    explicit Checker(int id) ACQUIRES(id)
#if CHECKS_ON
        ;
#else
    {
    }
#endif
    int id_;
};

#ifndef OLD_COMPILER
using Yarn = long;
#endif
}

#ifdef A
int split(int a) {
#endif
#ifndef A
int split(long a) {
#endif
    return 0;
}

int after();
