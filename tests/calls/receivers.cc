#include <shop/stock.h>

#include <algorithm>

namespace shop {

void Locals(Item item, Shelf* shelf, ShelfPointer alias, void* raw) {
  item.Ref();                           //> Ref=shop::Item::Ref
  shelf->Ref();                         //> Ref=shop::Shelf::Ref
  alias->Ref();                         //> Ref=shop::Shelf::Ref
  static_cast<Item*>(raw)->Ref();       //> Ref=shop::Item::Ref
  ((Shelf*)raw)->Ref();                 //> Ref=shop::Shelf::Ref
  {
    Shelf item;
    item.Ref();                         //> Ref=shop::Shelf::Ref
  }
  auto* next = item.next();             //> next=shop::Item::next
  next->next()->Ref();                  //> next=shop::Item::next, Ref=shop::Item::Ref
  (*shelf)[0].Ref();                    //> operator[]=shop::Shelf::operator[], Ref=shop::Item::Ref
  as<Shelf>(raw)->Ref();                //> as=shop::as, Ref=shop::Shelf::Ref
  same(item).Ref();                     //> same=shop::same, Ref=shop::Item::Ref
  [&](Shelf& inner) { inner.Ref(); }(*shelf);  //> Ref=shop::Shelf::Ref, operator()!
}

void Templates(ItemRef item, Handle<Shelf> shelves) {
  item->Ref();                          //> Ref=shop::Item::Ref
  (*shelves).Ref();                     //> Ref=shop::Shelf::Ref
  shelves.get()->Ref();                 //> get=shop::Handle::get, Ref=shop::Shelf::Ref
  for (auto& shelf : shelves) shelf.Ref();  //> Ref=shop::Shelf::Ref
}

int Counter::Total() const {
  int total = items_.size();            //> size!
  for (const auto& item : items_) total += item->size();     //> size=shop::Item::size
  for (auto& [name, shelf] : shelves_) total += shelf.size();  //> size=shop::Shelf::size
  total += shelves_.begin()->second.size();  //> begin!, size=shop::Shelf::size
  total += shelves_.begin()->first.size();   //> begin!, size!
  total += items_[0]->size() + this->shelf_->size();  //> size=shop::Item::size, size=shop::Shelf::size
  shelves_.at("a").top();               //> at!, top=#const top
  shelf_->top();                        //> top=#top
  return std::make_unique<Item>()->size() + total;  //> make_unique!, size=shop::Item::size
}

struct Store {
  inline static Shelf shared;
  void Look() const { shared.top(); }   //> top=#top
};

template <class T>
int Unknown(T& anything) {
  anything.Ref();                       //> Ref?
  anything.next()->Polish();            //> next?, Polish!
  return T::size();                     //> size?
}

#define WITH_PRIVATE(Class) Class##Private* const d = d_func()
struct WindowPrivate { void Ref(); };
struct Window {
  WindowPrivate* d_func();
  void Show() {
    WITH_PRIVATE(Window);
    d->Ref();                           //> Ref=shop::WindowPrivate::Ref
  }
  friend bool operator==(Window a, Window b) { return a.d_func() == b.d_func(); }  //> d_func=shop::Window::d_func, d_func=shop::Window::d_func
};

#ifdef SYSTEM_TEXT
using Text = std::string;
#else
struct Text { int length(); };
#endif
int Configured(Text text) { return text.length(); }  //> length?

template <class T> struct Codec { static void Encode(); };  //# encode any
template <> struct Codec<Item> { static void Encode(); };   //# encode item
template <class T>
void Specialised() {
  Codec<Item>::Encode();                //> Encode=#encode item
  Codec<Shelf>::Encode();               //> Encode=#encode any
  Codec<T>::Encode();                   //> Encode?
}

int Level();
void Controlled() {
  for (; Level();) {}                   //> Level=shop::Level
  do {} while (Level());                //> Level=shop::Level
  switch (Level() ? 1 : 2) {            //> Level=shop::Level
    case 1: Level();                    //> Level=shop::Level
  }
}

}  // namespace shop
