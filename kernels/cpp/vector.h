// OpenCL C's vectors in plain C++, with the constructors, operators and swizzles that the kernels use.
#pragma once

// Some of a vector's N elements, as in `v.xyz`. It lies in a union with them, and reads as a Result.
template <typename Result, typename T, int N, int... Index> struct Swizzle {
    T elements[N];

    operator Result() const {
        return Result(elements[Index]...);
    }
    Swizzle &operator=(Result value) {
        int next = 0;
        ((elements[Index] = value.elements[next++]), ...);
        return *this;
    }
    Swizzle &operator+=(Result value) {
        return *this = *this + value;
    }
};

// An operator works element by element, and a scalar on either side stands for every element. They are
// friends, not templates, so that a swizzle converts to an operand.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define VECTOR_OPERATOR(Vector, op)                                 \
    friend Vector operator op(Vector a, Vector b) {                 \
        for (int i = 0; i < int(sizeof a / sizeof(T)); i++)         \
            a.elements[i] = a.elements[i] op b.elements[i];         \
        return a;                                                   \
    }                                                               \
    friend Vector operator op(Vector a, T b) {                      \
        return a op Vector(b);                                      \
    }                                                               \
    friend Vector operator op(T a, Vector b) {                      \
        return Vector(a) op b;                                      \
    }                                                               \
    template <typename Other> Vector &operator op##=(Other other) { \
        return *this = *this op other;                              \
    }

#define VECTOR_ARITHMETIC(Vector)       \
    VECTOR_OPERATOR(Vector, +)          \
    VECTOR_OPERATOR(Vector, -)          \
    VECTOR_OPERATOR(Vector, *)          \
    VECTOR_OPERATOR(Vector, /)          \
    friend Vector operator-(Vector a) { \
        return a * T(-1);               \
    }
// NOLINTEND(bugprone-macro-parentheses)

// The kernels read a scene's structs as rows of vectors, so each of these may alias any type.
template <typename T> struct __attribute__((may_alias)) Vector2 {
    union {
        T elements[2];
        struct {
            T x, y;
        };
    };

    Vector2() = default;
    explicit Vector2(T all) : elements{all, all} {
    }
    Vector2(T first, T second) : elements{first, second} {
    }
    VECTOR_ARITHMETIC(Vector2)
};

template <typename T> struct Vector4;

// It is smaller than OpenCL's, which takes the room of four. No buffer holds one.
template <typename T> struct __attribute__((may_alias)) Vector3 {
    union {
        T elements[3];
        struct {
            T x, y, z;
        };
        Swizzle<Vector2<T>, T, 3, 0, 1> xy;
        Swizzle<Vector2<T>, T, 3, 1, 2> yz;
        Swizzle<Vector3, T, 3, 0, 2, 1> xzy;
        Swizzle<Vector3, T, 3, 1, 2, 0> yzx;
        Swizzle<Vector3, T, 3, 2, 0, 1> zxy;
        Swizzle<Vector4<T>, T, 3, 0, 1, 2, 0> xyzx;
    };

    Vector3() = default;
    explicit Vector3(T all) : elements{all, all, all} {
    }
    Vector3(T first, T second, T third) : elements{first, second, third} {
    }
    Vector3(Vector2<T> head, T last) : elements{head.x, head.y, last} {
    }
    Vector3(T first, Vector2<T> tail) : elements{first, tail.x, tail.y} {
    }
    VECTOR_ARITHMETIC(Vector3)
};

template <typename T> struct __attribute__((may_alias)) Vector4 {
    union {
        T elements[4];
        struct {
            T x, y, z, w;
        };
        Swizzle<Vector2<T>, T, 4, 0, 1> xy;
        Swizzle<Vector2<T>, T, 4, 0, 2> xz;
        Swizzle<Vector2<T>, T, 4, 1, 2> yz;
        Swizzle<Vector2<T>, T, 4, 1, 3> yw;
        Swizzle<Vector2<T>, T, 4, 2, 3> zw;
        Swizzle<Vector3<T>, T, 4, 0, 1, 2> xyz;
    };

    Vector4() = default;
    explicit Vector4(T all) : elements{all, all, all, all} {
    }
    Vector4(T first, T second, T third, T fourth) : elements{first, second, third, fourth} {
    }
    Vector4(Vector3<T> head, T last) : elements{head.x, head.y, head.z, last} {
    }
    Vector4(Vector2<T> head, Vector2<T> tail) : elements{head.x, head.y, tail.x, tail.y} {
    }
    Vector4(T first, Vector2<T> middle, T last) : elements{first, middle.x, middle.y, last} {
    }
    VECTOR_ARITHMETIC(Vector4)
};
