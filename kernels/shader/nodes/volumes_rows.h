/* The closures of media, from the first to the last that IS_MEDIUM() names.
 * kernels/shader/nodes.h explains the rows. */
/* clang-format off */

NODE(volume_absorption, VolumeAbsorption, CLOSURE, GRAPHS)
INPUT(volume_absorption, color, COLOR, 0.8, 0.8, 0.8)
INPUT(volume_absorption, density, FLOAT, 1)
SHADER_OUTPUT(volume_absorption, volume)
END(volume_absorption)

NODE(volume_scatter, VolumeScatter, CLOSURE, GRAPHS)
INPUT(volume_scatter, color, COLOR, 0.8, 0.8, 0.8)
INPUT(volume_scatter, density, FLOAT, 1)
INPUT(volume_scatter, anisotropy, FLOAT, 0)
INPUT(volume_scatter, alpha, FLOAT, 0.5)
CHOICE(volume_scatter, phase, PHASE_HENYEY_GREENSTEIN, PHASE_DRAINE, PHASE_RAYLEIGH)
SHADER_OUTPUT(volume_scatter, volume)
END(volume_scatter)

/* Its phase functions are numbered as those of the last. */
NODE(volume_coefficients, VolumeCoefficients, CLOSURE, GRAPHS)
INPUT(volume_coefficients, absorption_coefficients, VECTOR, 1, 1, 1)
INPUT(volume_coefficients, scatter_coefficients, VECTOR, 1, 1, 1)
INPUT(volume_coefficients, emission_coefficients, VECTOR, 0, 0, 0)
INPUT(volume_coefficients, anisotropy, FLOAT, 0)
INPUT(volume_coefficients, alpha, FLOAT, 0.5)
CHOICE(volume_coefficients, phase, SCATTERS_HENYEY_GREENSTEIN, SCATTERS_DRAINE, SCATTERS_RAYLEIGH)
SHADER_OUTPUT(volume_coefficients, volume)
END(volume_coefficients)

/* Each attribute that is there multiplies its input. */
NODE(principled_volume, VolumePrincipled, CLOSURE, GRAPHS)
INPUT(principled_volume, color, COLOR, 0.5, 0.5, 0.5)
INPUT(principled_volume, density, FLOAT, 1)
INPUT(principled_volume, anisotropy, FLOAT, 0)
INPUT(principled_volume, absorption_color, COLOR, 0, 0, 0)
INPUT(principled_volume, emission_strength, FLOAT, 0)
INPUT(principled_volume, emission_color, COLOR, 1, 1, 1)
INPUT(principled_volume, blackbody_intensity, FLOAT, 0)
INPUT(principled_volume, blackbody_tint, COLOR, 1, 1, 1)
INPUT(principled_volume, temperature, FLOAT, 1000)
TEXT(principled_volume, color_attribute)
TEXT(principled_volume, density_attribute)
TEXT(principled_volume, temperature_attribute)
ATTRIBUTE(principled_volume, colours, "geometry:{color_attribute}", any)
ATTRIBUTE(principled_volume, densities, "geometry:{density_attribute}", any)
ATTRIBUTE(principled_volume, temperatures, "geometry:{temperature_attribute}", any)
SHADER_OUTPUT(principled_volume, volume)
END(principled_volume)
