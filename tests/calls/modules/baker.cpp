import oven;
void Clean();
using namespace oven;
void Bake() {
  Heat().Fill();  //> Heat=oven::Heat, Fill=oven::Tray::Fill
  Ring();         //> Ring=oven::Ring
  Clean();        //> Clean=Clean
}
