#include "control/performance.h"

#include <math.h>

struct performance performance_missing()
{
    return (struct performance){NAN, NAN, NAN, NAN, {NAN, NAN, NAN}, NAN};
}
