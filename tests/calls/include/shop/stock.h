#pragma once
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace shop {

struct Item {
  int size() const;
  void Ref();
  Item* next();
};

struct Shelf {
  int size() const;
  void Ref();
  Item& top();              //# top
  const Item& top() const;  //# const top
  Item& operator[](int at);
};

template <class T>
struct Handle {
  T* operator->() const;
  T& operator*() const;
  T* get() const;
  struct Cursor {
    T& operator*();
    Cursor& operator++();
    bool operator!=(const Cursor&);
  };
  Cursor begin();
  Cursor end();
};

template <class T> T* as(void* object);
template <class T> T& same(T& value);

class Counter {
 public:
  virtual ~Counter();
  virtual int Total() const;
  static Counter* Shared();
  void Reset();
  void Add(int count);           //# add int
  void Add(const char* name);    //# add text
  void Add(const Item& item);    //# add item
  void Add(Item&& item);         //# add moved item
  void Add(int count, int times, bool is_free = false);  //# add several

 protected:
  Shelf* shelf_;
  std::vector<std::unique_ptr<Item>> items_;
  std::map<std::string, Shelf> shelves_;
};

using ItemRef = Handle<Item>;
typedef Shelf* ShelfPointer;
enum Size { kSmall, kLarge };

void Restock(Item& item);
void Weigh(Size size);    //# weigh size
void Weigh(double grams); //# weigh grams

inline namespace v2 { void Audit(); }
namespace till { int Open(); }

}  // namespace shop
