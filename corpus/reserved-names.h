template <class _Tp>
struct __layout {
    _LIB_CONSTEXPR_20 _LIB_HIDDEN pointer __begin() _NOEXCEPT { return __first_; }
    _LIB_HIDDEN pointer __end() const;
    _LIB_NO_ADDRESS pointer __first_;
    _Tp (_Tp::*__member_)(int);
};

template <int N>
struct shift<N, typename enable_if<N >= 0>::type> {
    int bits;
};

SHIM_EXPORT struct mallinfo mallinfo(void) __THROW {
    struct mallinfo info = {};
    return info;
}
