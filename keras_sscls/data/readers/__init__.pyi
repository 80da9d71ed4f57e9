from .formats.detection import READERS as READERS
from .loading import Data as Data
from .loading import are_files as are_files
from .loading import read as read
from .loading import read_options as read_options
from .loading import scan as scan
from .loading import stream as stream
from .options import ReadOptions as ReadOptions
