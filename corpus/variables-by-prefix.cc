// One rule for the prefix of a variable's name, whether it is the argument or the declared name.
Dye a(s_size);
Dye b(sSize);
Dye sOne(width);
Dye s_two(width);
Dye c(gShade);
Dye mix(Shade);
Dye size(Shade);
