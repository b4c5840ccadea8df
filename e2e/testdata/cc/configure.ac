AC_INIT([app], [1])
AC_PROG_CC
AC_PROG_CPP
AC_LANG_WERROR
AC_CHECK_HEADER([stdio.h], [], [AC_MSG_ERROR([a header is missed])])
AC_CHECK_LIB([m], [cos], [], [AC_MSG_ERROR([a function is missed])])
AC_CHECK_FUNC([no_such_function], [AC_MSG_ERROR([a function is imagined])])
AC_RUN_IFELSE([AC_LANG_PROGRAM([], [])], [], [AC_MSG_ERROR([a program does not run])])
AC_OUTPUT
