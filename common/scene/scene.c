#include "common/scene/scene.h"

#include "common/scene/graph.h"

static void free_meshes(Scene *scene) {
    for (uint32_t index = 0; index < scene->mesh_count; index++) {
        Mesh *mesh = &scene->meshes[index];
        MeshShape *shape = &scene->graph->shapes[index];
        for (uint32_t i = 0; i < mesh->primitive_count; i++) {
            geometry_clear(&shape->geometries[i]);
            free(mesh->primitives[i].variant_materials);
            free(mesh->primitives[i].cutaways);
        }
        free(shape->geometries);
        free(mesh->primitives);
    }
    free(scene->graph->shapes);
    free(scene->meshes);
}

static void free_animation(Animation *animation) {
    for (size_t i = 0; i < animation->channels.count; i++) {
        free(animation->channels.items[i].times);
        free(animation->channels.items[i].values);
    }
    free(animation->channels.items);
}

static void free_graph(SceneGraph *graph) {
    for (uint32_t i = 0; i < graph->node_count; i++) {
        free(graph->nodes[i].matrix);
        free(graph->nodes[i].weights);
        free(graph->nodes[i].copies);
    }
    for (uint32_t i = 0; i < graph->skin_count; i++) {
        free(graph->skins[i].joints);
        free(graph->skins[i].inverse_binds);
    }
    for (uint32_t i = 0; i < graph->animation_count; i++)
        free_animation(&graph->animations[i]);
    pthread_mutex_destroy(&graph->lock);
    summary_free(graph->summary);
    free(graph->name);
    free(graph->nodes);
    free(graph->order);
    free(graph->skins);
    free(graph->cameras);
    free(graph->lights);
    free(graph->camera_nodes.items);
    free(graph->animations);
    free(graph);
}

void scene_free(Scene *scene) {
    if (!scene)
        return;
    free_meshes(scene);
    free_graph(scene->graph);
    for (uint32_t i = 0; i < scene->image_count; i++)
        free(scene->images[i].pixels);
    for (uint32_t i = 0; i < scene->variant_count; i++)
        free(scene->variants[i]);
    free(scene->images);
    free((void *)scene->variants);
    free(scene->materials);
    free(scene);
}
