constexpr auto kInfo = ^^int;
using Same = [:kInfo:];
[:kInfo:] first = 1;
typename [:kInfo:]::inner second;
struct [[=1]] Card : [:base_of(^^Deck):] {
  [[=2]] int width;
  consteval { declare(^^Card); }
  [:kInfo:] Size() const;
  int Half(int whole) const pre(whole > 0) post(result: result < whole);
  Card(int sides) pre(sides > 2) : width(sides) {}
};
consteval { define(^^Made, {}); }
template <class... Ts> Ts...[0] Front(Ts... all) { return all...[0]; }
auto Make() -> [:kInfo:] pre(ready()) { return 1; }
void Closed() = delete("use Open");
template <class T> void Dump(const T& value) {
  template for (constexpr auto member : members_of(^^T)) {
    emit(value.[:member:]);
  }
  contract_assert(valid(value));
  use([:pick(^^int):]);
}
void Last() {}
