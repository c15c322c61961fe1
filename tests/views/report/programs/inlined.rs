// All the time is in leaf(), which is inlined through middle() into outer().
extern "C" {
    fn clock() -> i64;
}

mod deep {
    #[inline(always)]
    fn leaf() {
        for i in 0..1000000u32 {
            std::hint::black_box(i);
        }
    }

    #[inline(always)]
    fn middle() {
        leaf();
    }

    #[inline(never)]
    pub fn outer() {
        middle();
    }
}

fn main() {
    while unsafe { clock() } < 200000 {
        deep::outer();
    }
}
