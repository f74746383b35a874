#include <cstring>
#include <utility>

#include "shop/stock.h"

#define CHECK(condition) (void)(condition)

namespace {
int Helper() { return 1; }  //# own helper
}

namespace counting = shop::till;
using shop::Audit;

int Outside(shop::Item item) {
  Restock(item);                        //> Restock=shop::Restock
  Audit();                              //> Audit=shop::v2::Audit
  CHECK(counting::Open());              //> Open=shop::till::Open
  using namespace shop::till;
  return Open() + Helper() + strlen("");  //> Open=shop::till::Open, Helper=#own helper, strlen!
}

int first = Helper();                   //> Helper=#own helper
int second(Helper());                   //> Helper=#own helper

using namespace shop;

void Reset();

struct Express : Counter {
  Express() : speed(Helper()) {}        //> Helper=#own helper
  int Total() const override { return Counter::Total(); }  //> Total=shop::Counter::Total
  void Close() {
    Reset();                            //> Reset=shop::Counter::Reset
    ::Reset();                          //> Reset=Reset
    Shared()->Total();                  //> Shared=shop::Counter::Shared, Total=shop::Counter::Total
    Total();                            //> Total=Express::Total
    speed++;
    limit() = 0;                        //> limit=Express::limit
    this->nth<0>(speed);                //> nth=Express::nth
  }
  int& limit();
  template <int N> void nth(int);
  int speed;
};

void Counter::Reset() {
  Item item;
  Add(1);                               //> Add=#add int
  Add("tea");                           //> Add=#add text
  Add(item);                            //> Add=#add item
  Add(std::move(item));                 //> Add=#add moved item, move!
  Add(1, 2);                            //> Add=#add several
  Weigh(kLarge);                        //> Weigh=#weigh size
  Weigh(2.5f);                          //> Weigh=#weigh grams
}

template <class T>
void Generic(Counter& counter, T value) {
  counter.Add(value);                   //> Add?
  counter.Add(value, value);            //> Add=#add several
}

void Shadowed(void (*Audit)()) {
  Audit();                              //> operator()!
  Item copy(Item{});
  try {
    if (Audit) throw (Helper());        //> Helper=#own helper
  } catch (...) {}
}

namespace first_shop { void Close(); }
namespace second_shop { void Close(); struct Crate {}; void Pack(Crate); }
void Close();
void Pack(int);

void Blocks(bool early) {
  if (early) {
    using first_shop::Close;
    Close();                            //> Close=first_shop::Close
  } else {
    using second_shop::Close;
    Close();                            //> Close=second_shop::Close
  }
  Close();                              //> Close=Close
  void (*Close)(Shelf early) = nullptr;
  Close({});                            //> operator()!
  []<class Item>(Item any) { any.Ref(); };  //> Ref?
#ifdef SHELVED
  Shelf place;
#else
  Item place;
#endif
  place.Ref();                          //> Ref?
}

template <class T> void Ship(T thing) { Pack(thing); }  //> Pack?

struct Outer {
  void Ref();
  void Nest() {
    struct Inner : Counter {
      void Ref() { Reset(); this->Ref(); }  //> Reset=shop::Counter::Reset
    };
    struct Options { int speed; } options = {.speed = 1};
  }
};

struct Items : std::vector<Item> {
  void Drop() { clear(); }              //> clear?
};
void clear();
