/* Values that a volume's grids hold. kernels/shader/nodes.h explains the rows. */
/* clang-format off */

NODE(volume_info, VolumeInfo, POINT, GRAPHS)
ATTRIBUTE(volume_info, colours, "geometry:color", color)
ATTRIBUTE(volume_info, densities, "geometry:density", density)
ATTRIBUTE(volume_info, flames, "geometry:flame", flame)
ATTRIBUTE(volume_info, temperatures, "geometry:temperature", temperature)
OUTPUT(volume_info, color, COLOR)
OUTPUT(volume_info, density, FLOAT)
OUTPUT(volume_info, flame, FLOAT)
OUTPUT(volume_info, temperature, FLOAT)
END(volume_info)
