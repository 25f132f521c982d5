/* Every entry point of the kernel module: X(name, type of its one by-value argument). */
#ifndef KERNELS_KERNEL_TABLE_H
#define KERNELS_KERNEL_TABLE_H

#define KERNEL_TABLE(X) X(fill_words, fill_words_arguments)

#endif
