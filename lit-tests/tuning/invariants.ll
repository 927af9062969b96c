; Forty values that are cheap to make are kept across a loop, in 32 registers. The second try makes them in the loop.
; RUN: rllc -mcpu=gfx900 --rllc-tune=off %s -o - | FileCheck %s --check-prefix=FIRST
; RUN: rllc -mcpu=gfx900 --rllc-strict -verify-machineinstrs %s -o - | FileCheck %s
; RUN: %check-kernel --mcpu gfx900 %s

; FIRST: Folded Spill
; CHECK-NOT: Folded Spill
; CHECK: ScratchSize: 0
; CHECK: Occupancy: {{8|9|10}}

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(i32 addrspace(1)* %out, i32 addrspace(1)* %in) #0 {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, i32 addrspace(1)* %in, i32 %lane
  %seed = load i32, i32 addrspace(1)* %from
  %key0 = xor i32 %seed, 3
  %key1 = xor i32 %seed, 20
  %key2 = xor i32 %seed, 37
  %key3 = xor i32 %seed, 54
  %key4 = xor i32 %seed, 71
  %key5 = xor i32 %seed, 88
  %key6 = xor i32 %seed, 105
  %key7 = xor i32 %seed, 122
  %key8 = xor i32 %seed, 139
  %key9 = xor i32 %seed, 156
  %key10 = xor i32 %seed, 173
  %key11 = xor i32 %seed, 190
  %key12 = xor i32 %seed, 207
  %key13 = xor i32 %seed, 224
  %key14 = xor i32 %seed, 241
  %key15 = xor i32 %seed, 258
  %key16 = xor i32 %seed, 275
  %key17 = xor i32 %seed, 292
  %key18 = xor i32 %seed, 309
  %key19 = xor i32 %seed, 326
  %key20 = xor i32 %seed, 343
  %key21 = xor i32 %seed, 360
  %key22 = xor i32 %seed, 377
  %key23 = xor i32 %seed, 394
  %key24 = xor i32 %seed, 411
  %key25 = xor i32 %seed, 428
  %key26 = xor i32 %seed, 445
  %key27 = xor i32 %seed, 462
  %key28 = xor i32 %seed, 479
  %key29 = xor i32 %seed, 496
  %key30 = xor i32 %seed, 513
  %key31 = xor i32 %seed, 530
  %key32 = xor i32 %seed, 547
  %key33 = xor i32 %seed, 564
  %key34 = xor i32 %seed, 581
  %key35 = xor i32 %seed, 598
  %key36 = xor i32 %seed, 615
  %key37 = xor i32 %seed, 632
  %key38 = xor i32 %seed, 649
  %key39 = xor i32 %seed, 666
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %h0 = phi i32 [ %lane, %entry ], [ %h40, %loop ]
  %h1 = call i32 @llvm.fshr.i32(i32 %h0, i32 %key0, i32 %h0)
  %h2 = call i32 @llvm.fshr.i32(i32 %h1, i32 %key1, i32 %h1)
  %h3 = call i32 @llvm.fshr.i32(i32 %h2, i32 %key2, i32 %h2)
  %h4 = call i32 @llvm.fshr.i32(i32 %h3, i32 %key3, i32 %h3)
  %h5 = call i32 @llvm.fshr.i32(i32 %h4, i32 %key4, i32 %h4)
  %h6 = call i32 @llvm.fshr.i32(i32 %h5, i32 %key5, i32 %h5)
  %h7 = call i32 @llvm.fshr.i32(i32 %h6, i32 %key6, i32 %h6)
  %h8 = call i32 @llvm.fshr.i32(i32 %h7, i32 %key7, i32 %h7)
  %h9 = call i32 @llvm.fshr.i32(i32 %h8, i32 %key8, i32 %h8)
  %h10 = call i32 @llvm.fshr.i32(i32 %h9, i32 %key9, i32 %h9)
  %h11 = call i32 @llvm.fshr.i32(i32 %h10, i32 %key10, i32 %h10)
  %h12 = call i32 @llvm.fshr.i32(i32 %h11, i32 %key11, i32 %h11)
  %h13 = call i32 @llvm.fshr.i32(i32 %h12, i32 %key12, i32 %h12)
  %h14 = call i32 @llvm.fshr.i32(i32 %h13, i32 %key13, i32 %h13)
  %h15 = call i32 @llvm.fshr.i32(i32 %h14, i32 %key14, i32 %h14)
  %h16 = call i32 @llvm.fshr.i32(i32 %h15, i32 %key15, i32 %h15)
  %h17 = call i32 @llvm.fshr.i32(i32 %h16, i32 %key16, i32 %h16)
  %h18 = call i32 @llvm.fshr.i32(i32 %h17, i32 %key17, i32 %h17)
  %h19 = call i32 @llvm.fshr.i32(i32 %h18, i32 %key18, i32 %h18)
  %h20 = call i32 @llvm.fshr.i32(i32 %h19, i32 %key19, i32 %h19)
  %h21 = call i32 @llvm.fshr.i32(i32 %h20, i32 %key20, i32 %h20)
  %h22 = call i32 @llvm.fshr.i32(i32 %h21, i32 %key21, i32 %h21)
  %h23 = call i32 @llvm.fshr.i32(i32 %h22, i32 %key22, i32 %h22)
  %h24 = call i32 @llvm.fshr.i32(i32 %h23, i32 %key23, i32 %h23)
  %h25 = call i32 @llvm.fshr.i32(i32 %h24, i32 %key24, i32 %h24)
  %h26 = call i32 @llvm.fshr.i32(i32 %h25, i32 %key25, i32 %h25)
  %h27 = call i32 @llvm.fshr.i32(i32 %h26, i32 %key26, i32 %h26)
  %h28 = call i32 @llvm.fshr.i32(i32 %h27, i32 %key27, i32 %h27)
  %h29 = call i32 @llvm.fshr.i32(i32 %h28, i32 %key28, i32 %h28)
  %h30 = call i32 @llvm.fshr.i32(i32 %h29, i32 %key29, i32 %h29)
  %h31 = call i32 @llvm.fshr.i32(i32 %h30, i32 %key30, i32 %h30)
  %h32 = call i32 @llvm.fshr.i32(i32 %h31, i32 %key31, i32 %h31)
  %h33 = call i32 @llvm.fshr.i32(i32 %h32, i32 %key32, i32 %h32)
  %h34 = call i32 @llvm.fshr.i32(i32 %h33, i32 %key33, i32 %h33)
  %h35 = call i32 @llvm.fshr.i32(i32 %h34, i32 %key34, i32 %h34)
  %h36 = call i32 @llvm.fshr.i32(i32 %h35, i32 %key35, i32 %h35)
  %h37 = call i32 @llvm.fshr.i32(i32 %h36, i32 %key36, i32 %h36)
  %h38 = call i32 @llvm.fshr.i32(i32 %h37, i32 %key37, i32 %h37)
  %h39 = call i32 @llvm.fshr.i32(i32 %h38, i32 %key38, i32 %h38)
  %h40 = call i32 @llvm.fshr.i32(i32 %h39, i32 %key39, i32 %h39)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 5
  br i1 %more, label %loop, label %done

done:
  %to = getelementptr i32, i32 addrspace(1)* %out, i32 %lane
  store i32 %h40, i32 addrspace(1)* %to
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.fshr.i32(i32, i32, i32)

attributes #0 = { "amdgpu-flat-work-group-size"="1,256" "amdgpu-waves-per-eu"="8" }
