//! A kernel for Rust's `amdgcn-amd-amdhsa` target. It does without `core`, which that target does not ship.
#![feature(no_core, lang_items, abi_gpu_kernel)]
#![allow(internal_features)]
#![no_core]

#[lang = "pointee_sized"]
trait PointeeSized {}
#[lang = "meta_sized"]
trait MetaSized: PointeeSized {}
#[lang = "sized"]
trait Sized: MetaSized {}
#[lang = "copy"]
trait Copy {}
impl Copy for i16 {}

#[unsafe(no_mangle)]
pub unsafe extern "gpu-kernel" fn widen(to: *mut f32, from: *const i16) {
    unsafe { *to = *from as f32 }
}
