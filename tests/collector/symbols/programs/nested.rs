// A function in a module, inlined into another.
pub mod deep {
    #[inline(always)]
    fn leaf(value: u64) -> u64 {
        value ^ 0x5555 // in leaf
    }

    #[inline(never)]
    pub fn branch(value: u64) -> u64 {
        leaf(value) // in branch
    }
}

#[no_mangle]
pub extern "C" fn entry(value: u64) -> u64 {
    deep::branch(value)
}
