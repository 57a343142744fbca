# Nothing is compiled. R looks for this file, and then runs install.libs.R.
all:
clean:
