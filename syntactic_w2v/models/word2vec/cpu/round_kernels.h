/* What the rounds compile once a variant, each part after those that it uses. */
#include "rounds.h"

#include "kernels.h"

#include "composing.h"

#include "tree.h"

#include "bags.h"
