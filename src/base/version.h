// The version that --version prints and meta.json records.
#pragma once

#define VERSION "2.0.0"
