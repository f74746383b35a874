#include <vector>
#include PLATFORM_HEADER
#define TWICE(x) ((x) * 2) // doubles

namespace quarry {
using namespace std::literals;
using std::vector;
namespace fs = std::filesystem;

class Slab;
union Vein;
enum class Grade : char;
enum { kMaxSlabs = 4 };

class Chisel {
    friend class Slab;
    friend void sharpen(Chisel &);
    friend bool operator<(const Chisel &, const Chisel &) { return false; }
    Chisel() = default;
    Chisel &operator=(const Chisel &) = delete;
    template <class T> static constexpr bool fits = true;
    static thread_local const char *const maker;
    size_t : sizeof(int);
};

Chisel::~Chisel() = default;
template <class T> Slab Cache<T>::empty(T::value);
extern "C" { int blast(void); }
}
