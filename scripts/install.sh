#!/bin/sh
# What make install and make uninstall do:  install.sh DESTDIR PREFIX VERSION,  install.sh --remove DESTDIR PREFIX
set -eu

if [ "$1" = --remove ]; then
  cd "$2$3"
  rm -rf bin/relcp bin/relcp-plot include/relcp.h include/relcp lib/librelcp.so* lib/pkgconfig/relcp.pc \
    lib/python/relcp_plot libexec/relcp share/relcp
  exit 0
fi

case $2 in
/*) prefix=$2 ;;
*) prefix=$PWD/$2 ;;
esac
target=$1$prefix
umask 022

# copy MODE FOLDER FILE...
copy() {
  mode=$1 into=$target/$2
  shift 2
  install -d "$into"
  install -m "$mode" "$@" "$into"
}

soname=$(readlink "$RELCP_BUILD/lib/librelcp.so")
copy 755 lib "$RELCP_BUILD/lib/$soname.$3"
ln -sf "$soname.$3" "$target/lib/$soname"
ln -sf "$soname" "$target/lib/librelcp.so"
copy 755 bin "$RELCP_BUILD/bin/relcp" "$RELCP_BUILD/bin/relcp-plot"
copy 644 lib/python/relcp_plot src/tools/relcp_plot/*.py
copy 755 lib/python/relcp_plot scripts/find-python.sh
copy 755 libexec/relcp "$RELCP_BUILD"/examples/* "$RELCP_BUILD"/plugin/*
copy 644 include include/relcp.h
for folder in include/relcp include/relcp/private; do copy 644 $folder $folder/*.h; done
for folder in application plugin scenes tutorials; do
  find examples/$folder -maxdepth 1 -type f | while read -r file; do copy 644 share/relcp/examples/$folder "$file"; done
done
copy 644 share/relcp README.md
copy 644 share/relcp/docs docs/*.md
copy 644 share/relcp/docs/images docs/images/*

# petsc.pc does not name MPI, so these flags let a plain compiler do without MPI's wrapper.
cflags= libs=
for flag in $MPI_FLAGS; do
  case $flag in
  -I*) cflags="$cflags $flag" ;;
  -L*) libs="$libs $flag -Wl,-rpath,${flag#-L}" ;;
  *) libs="$libs $flag" ;;
  esac
done
install -d "$target/lib/pkgconfig"
cat >"$target/lib/pkgconfig/relcp.pc" <<END
prefix=$(printf %s "$prefix" | sed 's/ /\\ /g')
includedir=\${prefix}/include
libdir=\${prefix}/lib
ccompiler=$CC

Name: ReLCP
Description: Contact between smooth rigid bodies, as a PETSc plugin
Version: $3
Requires: petsc
Cflags: -I\${includedir}$cflags
Libs: -L\${libdir} -Wl,-rpath,\${libdir} -lrelcp$libs -lm
Libs.private: -lz -lqhull_r
END
echo "Installed ReLCP $3 in $target"
case $CC in
"$PWD"/*) echo "It uses the PETSc below $PWD, so keep that folder, or install PETSc elsewhere and set PETSC_DIR." >&2 ;;
esac
