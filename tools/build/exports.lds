/* What our shared libraries export: the C API, Python modules and the namespace rillflow.
   An extension exports that namespace too, so that it shares inline variables with the core.
   The version has the name of TensorFlow's, which programs that were linked to that ask for. */
tensorflow {
  global:
    TF_*;
    TFE_*;
    /* The DLPack functions, which TensorFlow declares in its C++ namespace. */
    _ZN10tensorflow??TFE_*;
    PyInit_*;
    /* Functions and variables; member functions with const and reference qualifiers. */
    _ZN8rillflow*;
    _ZN[KRO]8rillflow*;
    _ZNK[RO]8rillflow*;
    /* Type information, virtual tables, thunks and thread-local initializers. */
    _ZT[HISTVW]N8rillflow*;
    _ZT[hv]*_N8rillflow*;
    _ZT[hv]*_NK8rillflow*;
    /* Static locals and guard variables. */
    _ZZN8rillflow*;
    _ZZNK8rillflow*;
    _ZGVN8rillflow*;
    _ZGVZN8rillflow*;
    _ZGVZNK8rillflow*;
  local:
    *;
};
