module oven;
namespace oven {
void Clean() { Ring(); }  //> Ring=oven::Ring
}
