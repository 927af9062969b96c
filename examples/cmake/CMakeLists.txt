cmake_minimum_required(VERSION 3.20)
project(brighten NONE)

find_package(Rllc REQUIRED)
rllc_add_code_object(brighten GPU gfx900 SOURCES brighten.cl COMPILE_OPTIONS -O2 -nogpulib)
