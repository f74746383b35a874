// Bases, access, specifiers and friends.
namespace kiln {
class KILN_API Oven final : public Heater, private virtual detail::Counted<Oven, 2>, MIXIN(Timer) {
  friend class Baker;
  template <class T> friend struct traits::Size;
  friend bool operator==(const Oven&, const Oven&);
  friend void Swap(Oven& a, Oven& b) {}
  int shelves_;

 public:
  explicit Oven(int shelves);
  Oven(const Oven&) = delete;
  ~Oven() override = default;
  static Oven* Make(), Empty();
  virtual int Heat() const = 0;
  auto Tray() && -> Map<int, Loaf*> final;
  operator const char*() const;
  int (max)(int);

 protected:
  struct Door {
    int hinge;
  };
  union {
    int raw;
  };
 signals:
  void Done();
};

template <> struct Box<int> : Box<long> {};
template <class T> template <class U> void Box<T>::Put(U item) requires Small<U> {}
enum class Mode : char { Off };
using Loaves = std::vector<Loaf>;
typedef struct { int grams; } Jar, *JarPointer;
namespace {
static const char* Label(int) {}
}
}
