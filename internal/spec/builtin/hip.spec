halfulp-spec 1
# HIP on AMD GPUs. A plain function has the maximum of the __ocml_ function behind it.
flush f32 with -fgpu-flush-denormals-to-zero
flush f32 with -fcuda-flush-denormals-to-zero
measure exact

source ROCm/llvm-project@75bca60 amd/device-libs/doc/OCML.md
ceil fdim floor fma fract ldexp rint round sqrt trunc  f16  cr
copysign fabs fmax fmin fmod frexp ilogb logb maxmag minmag modf nextafter remainder  f16  exact
remquo  f16  exact
rsqrt  f16  1
acos acosh acospi asin asinh asinpi atan atan2 atan2pi atanh atanpi cbrt cos cosh  f16  2
cospi exp exp10 exp2 expm1 hypot log log10 log1p log2 sin sincos sinh sinpi tan tanh  f16  2
tanpi  f16  2
lgamma lgamma_r  f16  3 on x > 0
erf erfc pow pown powr rootn tgamma  f16  4
ceil fdim floor fma fract ldexp rint round trunc  f32  cr
copysign fabs fmax fmin fmod frexp ilogb logb maxmag minmag modf nextafter remainder  f32  exact
remquo  f32  exact
cbrt log1p rsqrt  f32  2
exp exp10 exp2 expm1 log log10 log2 sqrt  f32  3
acos acosh asin asinh cos cosh cospi hypot sin sincos sinh sinpi  f32  4
acospi asinpi atan atanh atanpi tan tanh  f32  5
atan2 atan2pi tanpi  f32  6
lgamma lgamma_r  f32  6 on x > 0
erf erfc pow pown powr rootn tgamma  f32  16
ceil fdim floor fma fract ldexp rint round trunc  f64  cr
copysign fabs fmax fmin fmod frexp ilogb logb maxmag minmag modf nextafter remainder  f64  exact
remquo  f64  exact
cbrt log1p rsqrt  f64  2
exp exp10 exp2 expm1 log log10 log2 sqrt  f64  3
acos acosh asin asinh cos cosh cospi hypot sin sincos sinh sinpi  f64  4
lgamma lgamma_r  f64  4 on x > 0
acospi asinpi atan atanh atanpi tan tanh  f64  5
atan2 atan2pi tanpi  f64  6
erf erfc pow pown powr rootn tgamma  f64  16

source IEEE 754
caveat not in the vendor's tables: assumed from IEEE 754
add mul sub  f16 f32 f64  cr
div recip  f32 f64  cr
div recip  f32  unspecified with -fno-hip-fp32-correctly-rounded-divide-sqrt

# AMD compared these with the host's C++ library, at the input where the absolute error peaked.
measure rounded
source ROCm/HIP@a2cae92 docs/reference/math_api.rst
caveat a vendor's measurement, not a bound
__fadd_rn __fsub_rn  f32  0 on |x| <= 1000 and |y| <= 1000
__fdiv_rn __fdividef __fmul_rn  f32  0 on |x| <= 100 and |y| <= 100
__fmaf_rn  f32  0 on |x| <= 100 and |y| <= 10 and |z| <= 10
__frcp_rn  f32  0 on |x| <= 100
__frsqrt_rn  f32  1 on 0.01 <= x <= 100
__fsqrt_rn  f32  1 on 0 <= x <= 100
__log2f  f32  1 on 1e-6 <= x <= 1e6
__powf  f32  1 on |x| <= 4 and |y| <= 2
__tanf  f32  1 on |x| <= 1.47*pi
__log10f __logf  f32  2 on 1e-6 <= x <= 1e6
__cosf  f32  4 on |x| <= pi
__sincosf.cos  f32  4 on |x| <= 3
__expf  f32  6 on |x| <= 10
__exp10f  f32  18 on |x| <= 4
__sincosf.sin  f32  18 on |x| <= 3
__sinf  f32  18 on |x| <= pi
__dadd_rn __dsub_rn  f64  0 on |x| <= 1000 and |y| <= 1000
__ddiv_rn __dmul_rn  f64  0 on |x| <= 100 and |y| <= 100
__drcp_rn  f64  0 on |x| <= 100
__dsqrt_rn  f64  0 on 0 <= x <= 100
__fma_rn  f64  0 on |x| <= 100 and |y| <= 10 and |z| <= 10

# The measure for a file that extends this one.
measure exact
