#pragma once

#include "capture/read/importer.hpp"

// Frame times in CSV: other tools' logs, and our own plain export.
namespace ringside {

Importer mangohud_importer();
Importer presentmon_importer();
Importer plain_csv_importer();

}  // namespace ringside
