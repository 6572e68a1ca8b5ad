/* The colour and strength of light. kernels/shader/nodes.h explains the rows. */
/* clang-format off */

NODE(blackbody, Blackbody, PURE, RARE_CONVERTERS)
INPUT(blackbody, temperature, FLOAT, 6500)
OUTPUT(blackbody, color, COLOR)
END(blackbody)

NODE(wavelength, Wavelength, PURE, RARE_CONVERTERS)
INPUT(wavelength, wavelength, FLOAT, 500)
OUTPUT(wavelength, color, COLOR)
END(wavelength)

NODE(light_falloff, LightFalloff, POINT, GRAPHS)
INPUT(light_falloff, strength, FLOAT, 100)
INPUT(light_falloff, smooth, FLOAT, 0)
OUTPUT(light_falloff, quadratic, FLOAT)
OUTPUT(light_falloff, linear, FLOAT)
OUTPUT(light_falloff, constant, FLOAT)
END(light_falloff)
