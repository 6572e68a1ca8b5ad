/* The nodes that trace rays of their own. kernels/shader/nodes.h explains the rows. */
/* clang-format off */

NODE(ambient_occlusion, AmbientOcclusion, POINT, PROBES)
INPUT(ambient_occlusion, color, COLOR, 1, 1, 1)
INPUT(ambient_occlusion, distance, FLOAT, 1)
INPUT_OR(ambient_occlusion, normal, VECTOR, geometry, normal)
NUMBER(ambient_occlusion, samples, 16)
FLAG(ambient_occlusion, inside, 0)
FLAG(ambient_occlusion, only_local, 0)
OUTPUT(ambient_occlusion, color, COLOR)
OUTPUT(ambient_occlusion, ao, FLOAT)
END(ambient_occlusion)

NODE(bevel, Bevel, POINT, PROBES)
INPUT(bevel, radius, FLOAT, 0.05)
INPUT_OR(bevel, normal, VECTOR, geometry, normal)
NUMBER(bevel, samples, 4)
OUTPUT(bevel, normal, VECTOR)
END(bevel)
