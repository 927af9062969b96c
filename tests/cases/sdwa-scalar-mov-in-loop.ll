; KIND: slower
; ARGS: -mtriple=amdgcn-- -mcpu=gfx803
; APPLIES: 9+
; SEEN-ON: 9-22
; SEEN: the moves that put a literal and an SGPR in VGPRs for SDWA run on every trip, so SDWA saves nothing.
; WANTED: they are hoisted out of the loop, as reviews/sdwa-scalars.txt intends.
; LOOP-COUNT: 2 ^v_xor_b32_sdwa .*src[01]_sel:(WORD_1|BYTE_3)
; LOOP-COUNT: 2 ^v_
; COUNT: 1 0x4d2

define amdgpu_ps void @k(i32 inreg %key, i32 inreg %count, i32 addrspace(3)* %cell) {
entry:
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %a = load volatile i32, i32 addrspace(3)* %cell
  %high = lshr i32 %a, 16
  %with_literal = xor i32 %high, 1234
  store volatile i32 %with_literal, i32 addrspace(3)* %cell
  %b = load volatile i32, i32 addrspace(3)* %cell
  %top = lshr i32 %b, 24
  %with_sgpr = xor i32 %top, %key
  store volatile i32 %with_sgpr, i32 addrspace(3)* %cell
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %done

done:
  ret void
}
