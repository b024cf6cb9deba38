/* Everything that variants.h compiles once for each instruction set. */
#include "job.h"
#include "oracle.h"

#include "network.h"

#include "labelling.h"
#include "parsing.h"
