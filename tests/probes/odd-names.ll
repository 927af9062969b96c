; ARGS: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; Names of blocks and stack objects that llc prints without the quotes that they need.

define i32 @f(i32 %i, i1 %go) {
"entry (first)":
  %"a, b" = alloca [40 x i32], align 4, addrspace(5)
  %slot = getelementptr [40 x i32], [40 x i32] addrspace(5)* %"a, b", i32 0, i32 %i
  br i1 %go, label %"then: store", label %"Vec<T>::end"

"then: store":
  store volatile i32 1, i32 addrspace(5)* %slot
  br label %"Vec<T>::end"

"Vec<T>::end":
  %value = load volatile i32, i32 addrspace(5)* %slot
  ret i32 %value
}
