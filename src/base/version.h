// The version that --version prints and meta.json records.
#pragma once

#define VERSION "1.0.0"
