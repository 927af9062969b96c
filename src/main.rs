fn main() -> ! {
    rllc::driver::run(std::env::args_os().skip(1).collect()).exit()
}
