/* All that cudaGL.h needs of OpenGL, so that the build needs no OpenGL headers. */

typedef unsigned int GLenum;
typedef unsigned int GLuint;
