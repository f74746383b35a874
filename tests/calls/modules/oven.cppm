export module oven;
export import :timer;
namespace oven {
void Clean();
export struct Tray { void Fill(); };
export Tray Heat();
}
